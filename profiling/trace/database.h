// Reading an SQLite file whose tables and columns may be missing. Failures throw InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace ks {

class Rows {
 public:
  /// Without a statement, there are none.
  explicit Rows(sqlite3_stmt* statement = nullptr);

  bool next();
  bool isNull(int column) const;
  /// NULL is zero, or blank. A text lasts until the next row.
  std::int64_t integer(int column) const;
  std::string_view text(int column) const;

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// Opened as immutable, so that nothing is written to it or beside it.
class Database {
 public:
  explicit Database(const std::filesystem::path& path);

  bool has(const char* table) const { return tables_.contains(table); }
  /// An estimate that costs nothing.
  std::int64_t rowsIn(const char* table) const;
  /// A missing table has no rows, and a missing column is NULL, unless it is among the first `needed`. The
  /// names go into SQL, and must be the program's own.
  Rows select(const char* table, const std::vector<const char*>& columns, std::size_t needed = 0) const;

 private:
  Rows query(const std::string& sql) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::set<std::string> tables_;
};

}  // namespace ks
