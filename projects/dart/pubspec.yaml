name: initials
environment:
  sdk: ^3.4.0
dev_dependencies:
  test: ^1.25.0
