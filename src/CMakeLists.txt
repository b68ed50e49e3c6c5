# One library for each folder. A folder may use only those listed before it.
function(longshore_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(longshore_${name} STATIC ${sources} base/error.h)
  set_target_properties(longshore_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(longshore_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(longshore_${name} PUBLIC ${ARGN})
  if(NOT CMAKE_UNITY_BUILD)
    # These headers are half of a small file's compile time.
    target_precompile_headers(longshore_${name} PRIVATE <fmt/core.h> <algorithm> <chrono> <functional> <map> <memory>
                              <mutex> <optional> <span> <string> <thread> <vector>)
  endif()
  foreach(source ${sources})
    # Highway compiles such a file once for each instruction set, by including it in itself.
    file(STRINGS ${source} dispatch REGEX "hwy/foreach_target")
    if(dispatch)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

longshore_layer(base fmt::fmt nlohmann_json::nlohmann_json PkgConfig::Icu PkgConfig::XxHash Threads::Threads
                ${CMAKE_DL_LIBS})
longshore_layer(value longshore_base PkgConfig::Highway)
longshore_layer(sql longshore_value)
longshore_layer(eval longshore_sql PkgConfig::Crypto PkgConfig::Re2)
longshore_layer(record longshore_eval PkgConfig::Archive PkgConfig::Kafka PkgConfig::Lzma PkgConfig::Zstd BZip2::BZip2
                ZLIB::ZLIB)
longshore_layer(script longshore_record)
longshore_layer(engine longshore_eval DuckDB::DuckDB PkgConfig::Pq)
longshore_layer(query longshore_engine)
longshore_layer(plan longshore_script)
longshore_layer(apply longshore_plan longshore_query)
longshore_layer(rejects longshore_apply)
longshore_layer(job longshore_rejects)
longshore_layer(tasks longshore_job PkgConfig::RapidJson)
longshore_layer(run longshore_tasks PkgConfig::Re2)
longshore_layer(report longshore_value PkgConfig::Curl)
longshore_layer(cli longshore_run longshore_report PkgConfig::Edit PkgConfig::Toml)

set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS LONGSHORE_VERSION="${PROJECT_VERSION}"
                                                        SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(longshore cli/main.cpp)
# Commands register themselves, so nothing refers to their files.
target_link_libraries(longshore PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,longshore_cli>")
foreach(link mload fastload tpump tpumpmon bteq fexp tbuild tdload twbcmd twbkill twbrmcp twbstat tlogview)
  add_custom_command(TARGET longshore POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink longshore $<TARGET_FILE_DIR:longshore>/${link})
endforeach()
