lambent_add_device_test(cpu_accuracy CPU_ONLY SOURCES accuracy.cpp OPTIONS -O1)
lambent_add_device_test(cpu_inactive_lanes CPU_ONLY ALWAYS_VECTORIZE SOURCES inactive_lanes.cpp OPTIONS -O0)
lambent_add_device_test(cpu_long_rows CPU_ONLY ALWAYS_VECTORIZE SOURCES long_rows.cpp OPTIONS -O1)
lambent_add_device_test(cpu_long_kernels CPU_ONLY ALWAYS_VECTORIZE SOURCES long_kernels.cpp OPTIONS -O0)
