# Functions that kernels may call and no header defines, as bitcode for the plugin to embed. They are left unoptimised,
# like the user's code when the plugin first sees it.
set(flags -std=c++20 -Wall -Wextra -Werror -Wno-return-type-c-linkage -fno-builtin -fno-exceptions -fno-math-errno
  -ffp-contract=off -O1 -Xclang -disable-llvm-passes -emit-llvm)
# Each processor passes complex numbers in its own way.
foreach(processor x86_64 aarch64)
  set(parts)
  foreach(name cmath complex cstdlib libcxx wide_integers)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp)
    add_custom_command(OUTPUT ${name}.${processor}.bc DEPENDS ${source} math.hpp VERBATIM
      COMMAND ${LAMBENT_CLANG} --target=${processor}-linux-gnu ${flags} -c ${source} -o ${name}.${processor}.bc)
    list(APPEND parts ${name}.${processor}.bc)
  endforeach()
  add_custom_command(OUTPUT ${processor}.bc DEPENDS ${parts} VERBATIM
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o ${processor}.bc)
endforeach()

# The CPU back end inlines these after it has optimised a kernel.
list(REMOVE_ITEM flags -O1 -Xclang -disable-llvm-passes)
add_custom_command(OUTPUT cpu_math.bc DEPENDS cpu_math.cpp cpu_elementary.hpp cpu_exact.hpp cpu_gamma.hpp cpu_polynomials.hpp math.hpp VERBATIM
  COMMAND ${LAMBENT_CLANG} ${flags} -O2 -mllvm -inline-threshold=10000 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
          -c ${CMAKE_CURRENT_SOURCE_DIR}/cpu_math.cpp -o cpu_math.bc)

# This is only inlined and unrolled, which keeps its indices as they are written until the user's code is in it.
add_custom_command(OUTPUT tensor_product.bc VERBATIM
  DEPENDS tensor_product.cpp tensor_fetching.hpp tensor_instructions.hpp tensor_methods.hpp tensor_multiplying.hpp
          tensor_stages.hpp
          ${PROJECT_SOURCE_DIR}/include/lambent/detail/tensor_product.hpp
  COMMAND ${LAMBENT_CLANG} --target=nvptx64-nvidia-cuda -march=sm_80 -Xclang -target-feature -Xclang +ptx71 ${flags}
          -I${PROJECT_SOURCE_DIR}/include -fconvergent-functions -O1 -Xclang -disable-llvm-passes
          -c ${CMAKE_CURRENT_SOURCE_DIR}/tensor_product.cpp -o tensor_product.raw.bc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt -inline-threshold=1000000 -pragma-unroll-threshold=1000000 tensor_product.raw.bc -o tensor_product.bc
          "-passes=cgscc(inline,function(sroa,early-cse,simplifycfg,loop(loop-rotate,loop-unroll-full),sroa,early-cse,instsimplify,simplifycfg)),globaldce")
add_custom_target(lambent_library DEPENDS cpu_math.bc tensor_product.bc x86_64.bc aarch64.bc)
