#include "profiling/trace/database.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>

#include "kernels/core/error.h"

namespace ks {
namespace {

[[noreturn]] void refuse(sqlite3* connection) {
  throw InputError(fmt::format("it is cut short or damaged (SQLite: {})", sqlite3_errmsg(connection)));
}

std::string uriOf(const std::filesystem::path& path) {
  std::string uri = "file://";
  for (const unsigned char c : std::filesystem::absolute(path).string())
    uri += c == '/' ? "/" : fmt::format("%{:02X}", c);
  return uri + "?immutable=1";
}

}  // namespace

Rows::Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

bool Rows::next() {
  const int result = statement_ ? sqlite3_step(statement_.get()) : SQLITE_DONE;
  if (result != SQLITE_ROW && result != SQLITE_DONE) refuse(sqlite3_db_handle(statement_.get()));
  return result == SQLITE_ROW;
}

bool Rows::isNull(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string_view Rows::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return bytes == nullptr ? std::string_view()
                          : std::string_view(bytes, sqlite3_column_bytes(statement_.get(), column));
}

Database::Database(const std::filesystem::path& path) : connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(uriOf(path).c_str(), &opened,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (result != SQLITE_OK) refuse(opened);
  // A view or a virtual table could run anything, and has no page of its own.
  for (Rows rows = query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0");
       rows.next();)
    tables_.emplace(rows.text(0));
  // SQLite reads a last page that is cut short as if it ended in zeros.
  Rows size = query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  if (size.next() && static_cast<std::uintmax_t>(size.integer(0)) > std::filesystem::file_size(path))
    throw InputError("it is cut short, in its last page");
}

Rows Database::query(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    refuse(connection_.get());
  return Rows(statement);
}

std::int64_t Database::rowsIn(const char* table) const {
  Rows last = has(table) ? query(fmt::format("SELECT max(rowid) FROM {}", table)) : Rows();
  return last.next() ? std::clamp<std::int64_t>(last.integer(0), 0, INT32_MAX) : 0;
}

Rows Database::select(const char* table, const std::vector<const char*>& columns, std::size_t needed) const {
  if (!has(table)) return Rows();
  std::set<std::string> present;
  for (Rows rows = query(fmt::format("PRAGMA table_info({})", table)); rows.next();)
    present.emplace(rows.text(1));
  std::vector<std::string> terms;
  for (const char* column : columns) {
    if (!present.contains(column) && terms.size() < needed)
      throw InputError(fmt::format("its table {} has no column '{}'", table, column));
    terms.push_back(present.contains(column) ? fmt::format("[{}]", column) : "NULL");
  }
  return query(fmt::format("SELECT {} FROM {}", fmt::join(terms, ", "), table));
}

}  // namespace ks
