#include "isa/instruction.h"

struct feature_rule {
	const char *patterns, *feature;
};

static const char tile_opcodes[] = "LDTILECFG STTILECFG TILE* TDP* TCMM* TCVT* TMMULT* TCONJ* "
				   "TTRANSPOSE* TT[CDM]* T2RPN*";

/* Opcodes whose encoding does not tell their feature. The first match counts. */
static const struct feature_rule features[] = {
	{"LZCNT*", "lzcnt"},
	{"TZCNT*", "bmi"},
	{"PREFETCH PREFETCHW", "prfchw"},
	{"PREFETCHWT1", "prefetchwt1"},
	{"PREFETCHIT?", "prefetchi"},
	{"PREFETCHRST2 MOVRS* VMOVRS*", "movrs"},
	{"CLDEMOTE", "cldemote"},
	{"CLFLUSHOPT", "clflushopt"},
	{"CLWB", "clwb"},
	{"CLZERO*", "clzero"},
	{"MONITORX*", "mwaitx"},
	{"TPAUSE UMWAIT UMONITOR*", "waitpkg"},
	{"RDPID*", "rdpid"},
	{"PTWRITE*", "ptwrite"},
	{"CLUI STUI TESTUI", "uintr"},
	{"XSUSLDTRK XRESLDTRK", "tsxldtrk"},
	{"SERIALIZE", "serialize"},
	{"AES*KL ENCODEKEY*", "kl"},
	{"MOVNTS[SD] EXTRQ* INSERTQ*", "sse4a"},
	{"VF*[PS][SD]4*", "fma4"},
	{"VPERMIL2P*", "xop"},
	{"V4F* VP4DP* VEXP2* VRCP28* VRSQRT28* V*PF[01]*", "avx512er"},
	{tile_opcodes, "amx-tile"},
	{"ANDN[36]* BEXTR[36]* BLSI[36]* BLSMSK[36]* BLSR[36]*", "bmi"},
	{"BZHI* MULX* PDEP* PEXT[36]* RORX* SARX* SH[LR]X*", "bmi2"},
	{"ADCX* ADOX*", "adx"},
	{"MOVBE*", "movbe"},
	{"RDRAND*", "rdrnd"},
	{"RDSEED*", "rdseed"},
	{"RDPRU", "rdpru"},
	{"RDPKRU* WRPKRU*", "pku"},
	{"AES*", "aes"},
	{"PCLMULQDQ*", "pclmul"},
};

/* Families of EVEX instructions, by mnemonic. The first match counts. */
static const struct feature_rule evex_features[] = {
	{"vcvtph2ps vcvtps2ph", "avx512f"},
	{"vcvtne*bf16* vdpbf16ps", "avx512bf16"},
	{"vpdpbusd* vpdpwssd*", "avx512vnni"},
	{"v*bf16* vcvt*[bh]f8* vcvt*ibs vcvt*iubs vcvtt*s vcvtt*s[xy] vcvt2ps2phx vminmax* v*comx* "
         "vdpphps vpdp* vmpsadbw",
         "avx10.2"},
	{"v*[ps]h v*2ph[xyz]* v*2sh[lq] vfpclassph? vcvt[ps]h2* vcvtt[ps]h2* vmovw", "avx512fp16"},
	{"vp2intersect*", "avx512vp2intersect"},
	{"*", "avx512f"},
};

/* The same for vector instructions in VEX. */
static const struct feature_rule vex_features[] = {
	{"VFM* VFNM*", "fma"},
	{"VCVTPH2PS* VCVTPS2PH*", "f16c"},
	{"VPERMIL* VPERM2F128* VPTEST* VPCLMUL*", "avx"},
	{"VP*Y* VMPSADBWY* VMOVNTDQAY* VPBROADCAST* VBROADCASTS[SD]*rr VBROADCASTI* VINSERTI* "
         "VEXTRACTI* VPERM2I* VPBLENDD* VPMASKMOV* VPS[LR][LA]V* V*GATHER*",
         "avx2"},
	{"*", "avx"},
};

/* What an opcode needs besides the feature of its encoding. The first match counts. */
static const struct feature_rule extensions[] = {
	{"GF2P8* VGF2P8*", "gfni"},
	{"SHA1* SHA256*", "sha"},
	{"VSHA512*", "sha512"},
	{"VSM3*", "sm3"},
	{"VSM4*", "sm4"},
	{"VAES*[YZ]*r[rm]", "vaes"},
	{"VPCLMULQDQ[YZ]*", "vpclmulqdq"},
	{"VPMADD52*Z*", "avx512ifma"},
	{"VPMADD52*", "avxifma"},
	{"VPERMBZ* VPERM[IT]2BZ* VPMULTISHIFTQB*", "avx512vbmi"},
	{"VPCOMPRESS[BW]* VPEXPAND[BW]* VPSH[LR]D*Z*", "avx512vbmi2"},
	{"VPOPCNT[BW]* VPSHUFBITQMB*", "avx512bitalg"},
	{"VPOPCNT[DQ]*", "avx512vpopcntdq"},
	{"VMOVZP[DW]ILo2P[DW]IZ*", "avx10.2"},
	{"VPDP*Z* VCVTNE*Z*", NULL}, /* evex_features has these */
	{"VPDPBUSD* VPDPWSSD*", "avxvnni"},
	{"VPDPB*", "avxvnniint8"},
	{"VPDPW*", "avxvnniint16"},
	{"VBCSTNE* VCVTNE*", "avxneconvert"},
	{"CMPCCXADD*", "cmpccxadd"},
	{"AADD[36]* AAND[36]* AOR[36]* AXOR[36]*", "raoint"},
	{"MOVDIRI*", "movdiri"},
	{"MOVDIR64B*", "movdir64b"},
};

static const char *look_up(const struct feature_rule *rows, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (exg_matches(rows[i].patterns, name))
			return rows[i].feature;
	return NULL;
}

enum exg_encoding exg_encoding_of(const void *code, size_t size)
{
	const size_t start = exg_legacy_prefix_count(code, size);
	const uint8_t *bytes = (const uint8_t *)code + start;

	if (size - start < 2)
		return EXG_LEGACY;
	if (*bytes == 0x8f)
		return (bytes[1] & 0x1f) >= 8 ? EXG_XOP : EXG_LEGACY; /* else it is pop */
	if (*bytes == 0xc4 || *bytes == 0xc5)
		return EXG_VEX;
	return *bytes == 0x62 ? EXG_EVEX : *bytes == 0xd5 ? EXG_REX2 : EXG_LEGACY;
}

static const char *evex_feature(struct exg_target *target, const struct exg_inst *inst)
{
	EXG_SCOPED(buffer) mnemonic = {0};

	exg_add_mnemonic(target, inst, false, &mnemonic);
	return look_up(evex_features, EXG_COUNT(evex_features), mnemonic.data);
}

static const char *main_feature(struct exg_target *target, const struct exg_inst *inst,
                                enum exg_encoding encoding)
{
	const char *name = exg_opcode_name(inst->opcode);
	const char *listed = look_up(features, EXG_COUNT(features), name);
	bool vector = name[0] == 'V', mask = name[0] == 'K' && encoding == EXG_VEX;

	/* APX gave EVEX forms to instructions that are not vector ones. */
	if (encoding == EXG_REX2 ||
	    (encoding == EXG_EVEX && (!vector || exg_matches("*_EVEX", name))))
		return "egpr";
	if (listed)
		return listed;
	if (encoding == EXG_EVEX || mask)
		return evex_feature(target, inst);
	if (encoding == EXG_XOP)
		return vector ? "xop" : exg_matches("*LWP*", name) ? "lwp" : "tbm";
	return encoding == EXG_VEX && vector ? look_up(vex_features, EXG_COUNT(vex_features), name)
	                                     : NULL;
}

struct exg_features exg_features_of(struct exg_target *target, const struct exg_inst *inst,
                                    const void *bytes, size_t size)
{
	static struct known_features {
		struct exg_features features;
		unsigned encodings; /* a bit for the one that they hold for */
	} known[EXG_MAX_OPCODES];
	enum exg_encoding encoding = exg_encoding_of(bytes, size);
	struct known_features *entry = &known[inst->opcode];

	if (entry->encodings == 1u << encoding)
		return entry->features;

	const char *found[] = {
		main_feature(target, inst, encoding),
		look_up(extensions, EXG_COUNT(extensions), exg_opcode_name(inst->opcode))};

	*entry = (struct known_features){.encodings = 1u << encoding};
	for (size_t i = 0; i < EXG_COUNT(found); i++)
		if (found[i])
			entry->features.names[entry->features.count++] = found[i];
	return entry->features;
}

bool exg_opcode_uses_tiles(const char *name)
{
	return exg_matches(tile_opcodes, name);
}
