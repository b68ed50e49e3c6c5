#pragma once

#include <string>

#include "record/read/selection.h"

// What a Parallel Transporter schema or attribute may do to each value of a field.
namespace longshore::record {

// VARDATE: text of the first format, or a date or time, becomes text of the second. Throws a UserError for a
// malformed format.
Rewrite RewriteDate(const Type& from, const std::string& format_in, const std::string& format_out,
                    const ValueRules& rules);

// AS DEFERRED BY NAME: the value is the file that the field names.
Rewrite RewriteFileName(bool holds_bytes, const std::string& charset, const Settings& settings);

// Pairs of hex digits become bytes.
Rewrite RewriteHex();

// NULL becomes empty text.
Rewrite RewriteNull(const Type& type);

// A value that is no text becomes the text of its FORMAT.
Rewrite RewriteAsReport(const Type& from, const ValueRules& rules);

}  // namespace longshore::record
