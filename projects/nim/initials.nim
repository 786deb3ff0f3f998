import std/strutils

func initialsOf*(name: string): string =
  for word in name.splitWhitespace:
    result.add word[0]
