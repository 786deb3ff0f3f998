defmodule Initials do
  def of(name), do: name |> String.split() |> Enum.map_join(&String.first/1)
end
