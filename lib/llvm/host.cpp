#include "llvm/host.h"

#include <string>

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include "cpu/cpu.h"

// CPUID traps on a virtual machine, so each answer is asked for once.
static const llvm::StringMap<bool> &features()
{
	static const llvm::StringMap<bool> found = llvm::sys::getHostCPUFeatures();

	return found;
}

const char *exg_host_cpu(void)
{
	static const std::string name =
		exg_cpu_true_name(exg_host_signature(), llvm::sys::getHostCPUName().str().c_str());

	return name.c_str();
}

const char *exg_host_triple(void)
{
	static const std::string triple = llvm::sys::getProcessTriple();

	return triple.c_str();
}

const char *exg_host_features(void)
{
	static std::string list;

	if (list.empty())
		for (const auto &feature : features())
			list += (list.empty() ? "" : ",") +
			        std::string(feature.second ? "+" : "-") + feature.first().str();
	return list.c_str();
}

bool exg_host_has_feature(const char *name)
{
	return features().lookup(name);
}
