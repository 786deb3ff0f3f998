using Test

include("../src/stats/central/summary.jl")

@testset "summary" begin
    @test average([1, 2, 6]) == 3
    @test middle([5, 1, 3]) == 3
    @test middle([4, 1, 3, 2]) == 2.5
    @test_throws ArgumentError average(Float64[])
end
