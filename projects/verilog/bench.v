module bench;
  wire [4:0] sum;
  adder unit (4'd9, 4'd8, sum);
  initial #1 if (sum !== 17) $fatal(1, "9 + 8 gave %d", sum);
endmodule
