lessThan(QT_MAJOR_VERSION, 6): error(Qt 6 is required)

TEMPLATE = app
QT += svg
CONFIG += testcase
SOURCES = main.cpp
