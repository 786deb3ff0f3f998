it("takes each first letter", function()
  assert.equal("ds", require("initials")("dev shell"))
end)
