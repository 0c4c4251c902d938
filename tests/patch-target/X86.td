// A small stand-in for LLVM's x86 target, for tests/patch.bats. Its opcodes and ports have LLVM's
// names, and on skylake they cost what they do in LLVM.
include "llvm/Target/Target.td"

def R0 : Register<"r0"> { let Namespace = "X86"; }
def GR : RegisterClass<"X86", [i64], 64, (add R0)>;

def ReadAfterLd : SchedRead;
class Foldable<SchedWrite folded> : SchedWrite { SchedWrite Folded = folded; }
foreach name = ["WriteALU", "WriteIMul", "WritePOPCNT"] in {
  def name # "Ld" : SchedWrite;
  def name : Foldable<!cast<SchedWrite>(name # "Ld")>;
}
def WriteBSWAP32 : SchedWrite;
def WriteLEA : SchedWrite;
def WriteLoad : SchedWrite;

multiclass X86WriteRes<SchedWrite write, list<ProcResourceKind> ports, int latency,
                       list<int> cycles, int uops> {
  let Latency = latency, ReleaseAtCycles = cycles, NumMicroOps = uops in
  def : WriteRes<write, ports>;
}

// A second model, which no patch for skylake may move.
def OtherModel : SchedMachineModel { let CompleteModel = 0; }
let SchedModel = OtherModel in {
  def OtherPort : ProcResource<1>;
  foreach write = [WriteALU, WriteALULd, WriteIMul, WriteIMulLd, WritePOPCNT, WritePOPCNTLd,
                   WriteBSWAP32, WriteLEA, WriteLoad] in
    def : WriteRes<write, [OtherPort]> { let Latency = 9; }
  def : ReadAdvance<ReadAfterLd, 0>;
}

// The InstRW gives each opcode a class of its own, and so a row with its name in tblgen's tables.
multiclass Opcodes<list<SchedReadWrite> rw, list<string> names> {
  foreach name = names in {
    def NAME # name : Instruction {
      let Namespace = "X86";
      let OutOperandList = (outs GR:$dst);
      let InOperandList = (ins GR:$a, GR:$b);
      let SchedRW = rw;
    }
    let SchedModel = OtherModel in
    def : InstRW<rw, (instrs !cast<Instruction>(name))>;
  }
}

defm "" : Opcodes<[WriteALU], ["ADD64rr", "AND64rr", "XOR32rr", "XOR64rr", "CDQ", "CQO", "CLAC",
                               "ANDN32rr", "ANDN64rr", "PDEP32rr", "PDEP64rr", "PEXT32rr",
                               "PEXT64rr", "BLSI32rr", "BLSI64rr", "LZCNT64rr"]>;
defm "" : Opcodes<[WriteIMul], ["IMUL64rr"]>;
defm "" : Opcodes<[WriteIMulLd, ReadAfterLd], ["IMUL64rm"]>;
defm "" : Opcodes<[WritePOPCNT], ["POPCNT64rr"]>;
defm "" : Opcodes<[WritePOPCNTLd], ["POPCNT64rm"]>;
defm "" : Opcodes<[WriteBSWAP32], ["BSWAP32r"]>;
defm "" : Opcodes<[WriteLEA], ["LEA64r"]>;
defm "" : Opcodes<[WriteLoad], ["MOV32rm", "MOV64rm", "MOVZX32rm8"]>;

def ZeroIdiomPredicate : CheckSameRegOperand<1, 2>;
def IsThreeOperandsLEAFn : CheckNot<CheckZeroOperand<4>>;

include "X86SchedSmall.td"

foreach P = ["skylake", "skylake-twin"] in {
  def : ProcessorModel<P, SmallModel, []>;
}
def : ProcessorModel<"generic", OtherModel, []>;
def : ProcessorModel<"other", OtherModel, []>;

def X86InstrInfo : InstrInfo;
def X86 : Target { let InstructionSet = X86InstrInfo; }
