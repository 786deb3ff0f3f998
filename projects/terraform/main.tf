terraform {
  required_version = ">= 1.8"
}

variable "name" {
  default = "Dev Shell"
}

output "slug" {
  value = replace(lower(var.name), " ", "-")
}
