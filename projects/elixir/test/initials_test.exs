defmodule InitialsTest do
  use ExUnit.Case

  test "takes each first letter", do: assert(Initials.of("dev shell") == "ds")
end
