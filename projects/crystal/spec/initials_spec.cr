require "spec"
require "../src/initials"

it "takes each first letter" do
  initials("dev shell").should eq "ds"
end
