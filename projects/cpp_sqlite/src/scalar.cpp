#include <sqlite3.h>

// The one number that a query gives, or -1 when it gives none.
int scalar(const char *query) {
    sqlite3 *database = nullptr;
    sqlite3_stmt *statement = nullptr;
    sqlite3_open(":memory:", &database);
    sqlite3_prepare_v2(database, query, -1, &statement, nullptr);
    int value = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : -1;
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return value;
}
