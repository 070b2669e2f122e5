#!/bin/bash
# Tries one way of getting the project, in a scratch folder outside of the checkout.
#
#   distribution.sh find_package|fetch_content|packages BUILD_FOLDER [CMAKE_PREFIX_PATH]

set -euo pipefail

route=$1
build=$2
prefix_path=${3-}
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
set -x

# Builds docs/example against what is installed in ./prefix, and runs its own passes.
check_example() {
  cp -r "$root/docs/example" source
  (cd prefix/include/hlo && find . -name '*.h' -printf '#include "%P"\n') > source/all_headers.cc
  echo 'target_sources(rewrite-file PRIVATE all_headers.cc)' >> source/CMakeLists.txt
  cmake -S source -B build -DCMAKE_PREFIX_PATH="$scratch/prefix;$prefix_path"
  cmake --build build

  printf 'ENTRY e {\n x = f32[4] parameter(0)\n ROOT r = f32[4] rsqrt(x)\n}\n' > in.hlo
  build/my-opt in.hlo --passes=rsqrt-expander,dce --verify-each -o out.hlo
  grep 'ROOT %divide = .* divide(%broadcast, %sqrt)' out.hlo
  build/my-opt --list-passes | grep 'call-inliner,.*rsqrt-expander'
  build/rewrite-file in.hlo > library.hlo
  grep 'ROOT %divide = ' library.hlo
  build/build-module > built.hlo
  grep '// multiply became multiply.1' built.hlo
  prefix/bin/hlo-opt built.hlo --run --input='{0, 1, 2, 3}' | grep -F '{0, 1, 16, 81}'
  grep 'ROOT %power = ' built.hlo

  local dense=$root/testdata/examples/dense.hlo
  build/tutorial-opt "$dense" --passes=dense-relu-fusion --validate -o fused.hlo
  grep 'ROOT %fusion = .* fusion(%x, %w, %b), kind=kOutput' fused.hlo
  build/tutorial-opt "$dense" --passes=dot-tiling --validate -o tiled.hlo
  grep 'dynamic_slice_sizes={8,128}' tiled.hlo
}

try_find_package() {
  cmake --install "$build" --prefix prefix > /dev/null
  check_example
}

# Only configures, as the rest would repeat the build that this test is part of.
try_fetch_content() {
  mkdir origin
  cp -r "$root"/{CMakeLists.txt,cmake,lib,parser,passes,tools} origin
  git -C origin init -q -b main
  git -C origin add .
  git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit -q -m Snapshot
  cp -r "$root/docs/example" source
  CXXFLAGS='' cmake -S source -B build -DHLO_GIT_URL="file://$scratch/origin" \
    -DCMAKE_PREFIX_PATH="$prefix_path" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

  # The user's code gets our headers, and none of our flags or settings.
  grep '"command".*/source/my_opt.cc' build/compile_commands.json > user_command
  grep -e '-I[^ ]*/hlo-src' user_command
  if grep -e ' -[WOf]' user_command; then exit 1; fi
  grep -x 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt
}

check_unpacked_programs() {
  local prefix=$1 program
  for program in "$prefix"/bin/*; do
    if readelf --dynamic "$program" | grep NEEDED; then exit 1; fi
    grep '^\.SH SYNOPSIS' "$prefix/share/man/man1/${program##*/}.1"
  done
  env -i "$prefix/bin/hlo-opt" "$prefix/share/doc/hlo-opt/testdata/examples/block.hlo" \
    --passes=call-inline,batchnorm,logistic,batch-dot,defuse | grep ' exponential('
  gzip -c "$prefix/share/doc/hlo-opt/testdata/examples/block.pb" |
    env -i "$prefix/bin/hlo-opt" --passes=call-inline,batchnorm,logistic,batch-dot,defuse \
      --emit=pbtxt | grep 'opcode: "exponential"'

  # shellcheck source=tools/completion.bash
  source "$prefix/share/bash-completion/completions/hlo-opt"
  COMP_LINE='hlo-opt --passes=dce,logi' COMP_POINT=99 _hlo_complete "$prefix/bin/hlo-opt" dce,logi
  [[ ${COMPREPLY[*]} == dce,logistic-expander ]]
  COMP_LINE='hlo-opt --pas' COMP_POINT=99 _hlo_complete "$prefix/bin/hlo-opt" --pas
  [[ ${COMPREPLY[*]} == --passes= ]]
}

try_packages() {
  cpack --config "$build/CPackConfig.cmake" -B .
  [[ -z $(dpkg-deb --field hlo-opt_*.deb Depends) ]]
  dpkg-deb --extract hlo-opt_*.deb deb
  check_unpacked_programs deb/usr
  mkdir tar
  tar -x -f hlo-opt-*.tar.gz -C tar --strip-components=1
  check_unpacked_programs tar

  dpkg-deb --field libhlo-dev_*.deb Depends | grep libabsl-dev
  dpkg-deb --extract libhlo-dev_*.deb deb
  diff --recursive deb/usr tar
  mv deb/usr prefix
  check_example
}

"try_$route"
