# With LONGSHORE_FUZZ these are libFuzzer programs. Otherwise they are only compiled, so that they keep up with
# the code.
foreach(name sql script records)
  if(LONGSHORE_FUZZ)
    add_executable(fuzz_${name} ${name}_fuzzer.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}_fuzzer.cpp)
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE longshore_input)
endforeach()
