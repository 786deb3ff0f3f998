int scalar(const char *query);

int main() { return scalar("select 6 * 7") == 42 && scalar("nonsense") == -1 ? 0 : 1; }
