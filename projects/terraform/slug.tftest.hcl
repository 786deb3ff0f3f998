run "slug" {
  assert {
    condition     = output.slug == "dev-shell"
    error_message = "The slug is not in lower case with dashes."
  }
}
