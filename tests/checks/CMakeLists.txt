lambent_add_device_test(checks_test CHECK SOURCES bounds.cpp races.cpp proofs.cpp streaming.cpp OPTIONS -O1)
lambent_register_device_test(checks_test small-device LAMBENT_DEVICE=opencl LAMBENT_MEMORY_LIMIT=2M
  GTEST_FILTER=CheckedStreaming.*)
# Where `cpu` watches for races it runs scalar code, so its vector code needs runs of its own.
foreach(isa baseline avx2 avx512)
  add_test(NAME checks_test.bounds-${isa} COMMAND checks_test --gtest_filter=Bounds.*)
  set_tests_properties(checks_test.bounds-${isa} PROPERTIES LABELS cpu-${isa} SKIP_RETURN_CODE 77
    ENVIRONMENT "LAMBENT_DEVICE=cpu;LAMBENT_CPU_ISA=${isa};LAMBENT_CHECK=bounds")
endforeach()
