#pragma once

#include "base/error.h"

// Teradata's numbers for what a database refuses.
namespace longshore::engine {

namespace failure {
inline constexpr int kNoRoom = 2644;
inline constexpr int kTableBusy = 2652;
inline constexpr int kDuplicateKey = 2801;
inline constexpr int kDuplicateRow = 2802;
inline constexpr int kDuplicateSecondaryKey = 2803;
inline constexpr int kInterrupted = 3110;
inline constexpr int kNotAggregate = 3504;
inline constexpr int kSurplusEnd = 3510;
inline constexpr int kUserAbort = 3514;
inline constexpr int kNoPrivilege = 3523;
inline constexpr int kNoSuchIndex = 3526;
inline constexpr int kIndexExists = 3534;
inline constexpr int kDatabaseNotEmpty = 3552;
inline constexpr int kColumnInUse = 3557;
inline constexpr int kColumnTwice = 3560;
inline constexpr int kOutsideView = 3564;
inline constexpr int kSubqueryRows = 3669;
inline constexpr int kSyntax = 3706;
inline constexpr int kNoSuchDatabase = 3802;
inline constexpr int kExists = 3803;
inline constexpr int kNoSuchObject = 3807;
inline constexpr int kAmbiguousColumn = 3809;
inline constexpr int kValueMissing = 3811;
inline constexpr int kTooFewValues = 3812;
inline constexpr int kTooManyValues = 3813;
inline constexpr int kNoSuchMacro = 3824;
inline constexpr int kWrongKind = 3853;
inline constexpr int kReferenced = 5313;
inline constexpr int kVolatileElsewhere = 5340;
inline constexpr int kUnnamedColumn = 5506;
inline constexpr int kDatabaseExists = 5612;
inline constexpr int kNoSuchColumn = 5628;
inline constexpr int kIdentityExhausted = 7545;
inline constexpr int kSeveralSources = 7547;
inline constexpr int kBadLogon = 8017;
inline constexpr int kNoSessionFree = 8024;
}  // namespace failure

}  // namespace longshore::engine
