// The model that tests/patch.bats patches. It has each way in which LLVM's models state a cost.
def SmallModel : SchedMachineModel {
  // Up to 6 uops are renamed in a cycle.
  let IssueWidth = 6;
  let LoadLatency = 4;
  let CompleteModel = 0;
}

let SchedModel = SmallModel in {

foreach n = [0, 1, 2, 3, 5, 6] in
  def SKLPort # n : ProcResource<1>;
def SKLPort06 : ProcResGroup<[SKLPort0, SKLPort6]>;
def SKLPort15 : ProcResGroup<[SKLPort1, SKLPort5]>;
def SKLPort23 : ProcResGroup<[SKLPort2, SKLPort3]>;
def SKLPort0156 : ProcResGroup<[SKLPort0, SKLPort1, SKLPort5, SKLPort6]>;

def : ReadAdvance<ReadAfterLd, 5>;

multiclass SKLPair<Foldable SchedRW, list<ProcResourceKind> ExePorts, int Lat,
                   list<int> Res = [1], int UOps = 1> {
  defm : X86WriteRes<SchedRW, ExePorts, Lat, Res, UOps>;
  defm : X86WriteRes<SchedRW.Folded, [SKLPort23] # ExePorts, !add(Lat, 5), [1] # Res,
                     !add(UOps, 1)>;
}

defm : SKLPair<WriteALU,    [SKLPort0156], 1>;
defm : SKLPair<WriteIMul,   [SKLPort1], 3>; // A comment; with a "quote" and a brace }.
defm : SKLPair<WritePOPCNT, [SKLPort1], 3>;
defm : X86WriteRes<WriteBSWAP32, [SKLPort15], 1, [1], 1>;
def : WriteRes<WriteLEA, [SKLPort15]>;
defm : X86WriteRes<WriteLoad, [SKLPort23], !add(SmallModel.LoadLatency, 1), [1], 1>; // FIXME: a guess

def SKLWriteSignExtend : SchedWriteRes<[SKLPort06]>;
def : InstRW<[SKLWriteSignExtend], (instrs CDQ,
                                           CQO, // Stays.
                                           CLAC)>;

defvar SKLSlowInt = SKLPort1;
def SKLWriteDeposit : SchedWriteRes<[SKLSlowInt]> {
  let Latency = 3;
}
def : InstRW<[SKLWriteDeposit], (instregex "PDEP(32|64)rr",
                                           "PEXT(32|64)rr")>;

def SKLWriteCount : SchedWriteRes<[SKLPort1]> {
  let Latency = SKLWriteDeposit.Latency;
}
def : InstRW<[SKLWriteCount], (instrs LZCNT64rr)>;

def SKLWriteAndNot : SchedWriteRes<[SKLPort15]>;
def : InstRW<[SKLWriteAndNot], (instregex "^ANDN")>;

// Isolating the lowest bit.
def SKLWriteIsolate : SchedWriteRes<[SKLPort15]>;
def : InstRW<[SKLWriteIsolate], (instrs BLSI32rr, BLSI64rr)>;

def SKLWriteIdiom : SchedWriteRes<[]> { let Latency = 0; }
def SKLWriteXor : SchedWriteVariant<[
  SchedVar<MCSchedPredicate<ZeroIdiomPredicate>, [SKLWriteIdiom]>,
  SchedVar<NoSchedPred,                          [WriteALU]>
]>;
def : InstRW<[SKLWriteXor], (instrs XOR32rr, XOR64rr)>;

} // SchedModel
