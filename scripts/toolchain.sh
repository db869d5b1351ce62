# shellcheck shell=sh
# Shared by the scripts that build darn.

need_toolchain() {
	if ! command -v go >/dev/null; then
		echo "building darn needs Go; install it from https://go.dev/dl and run this again" >&2
		exit 2
	fi
	compiler=$(go env CC)
	if ! command -v "${compiler%% *}" >/dev/null; then
		echo "building darn needs a C compiler, for tree-sitter; install gcc or clang and run this again" >&2
		exit 2
	fi
	export CGO_ENABLED=1
}

# Go stamps a build with its commit, but fails where git refuses to read the folder.
is_clone() {
	git -C "$1" rev-parse HEAD >/dev/null 2>&1
}
