// What instructions cost on the two designs of Wren. Ask for the cost of
// `mul r1, r2, r3` to see which of these lines decide it.

let SchedModel = SmallModel in {
  def SmallCore : ProcResourceUnits<1>;

  def : WriteRes<IntegerUnit, [SmallCore]>;
  def : WriteRes<MemoryUnit, [SmallCore]> { let Latency = 2; }
  def : WriteRes<BranchUnit, [SmallCore]>;
  def : WriteRes<VectorUnit, [SmallCore]> { let Latency = 4; }

  def SmallMultiply : SchedWriteRes<[SmallCore]> {
    let Latency = 8;
    let ReleaseAtCycles = [8];
  }
  def : InstRW<[SmallMultiply], (instrs MUL_rr)>;
}

let SchedModel = LargeModel in {
  def LargeInteger : ProcResourceUnits<2>;
  def LargeMemory : ProcResourceUnits<1>;
  def LargeMultiplier : ProcResourceUnits<1>;

  def : WriteRes<IntegerUnit, [LargeInteger]>;
  def : WriteRes<MemoryUnit, [LargeMemory]> { let Latency = 3; }
  def : WriteRes<BranchUnit, [LargeInteger]>;
  def : WriteRes<VectorUnit, [LargeInteger]> { let Latency = 2; }

  def LargeMultiply : SchedWriteRes<[LargeMultiplier]> { let Latency = 3; }
  def : InstRW<[LargeMultiply], (instregex "V?MUL_")>;
}
