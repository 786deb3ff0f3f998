defmodule Initials.MixProject do
  use Mix.Project

  def project, do: [app: :initials, version: "0.1.0", elixir: "~> 1.14"]
end
