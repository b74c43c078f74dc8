# CTest reads this once it has found the tests. It matters only when they run in parallel.
foreach(test IN LISTS cli-tests_TESTS ui-tests_TESTS)
  if(test MATCHES "Audits\\.|Faults\\.AHang|LikewiseOnAGpu")
    # These judge a kernel by the clock, so a busy machine would accuse a right one.
    set_tests_properties("${test}" PROPERTIES RUN_SERIAL ON)
  elseif(test MATCHES "TwoHundredCycles")
    # The longest starts first.
    set_tests_properties("${test}" PROPERTIES COST 1000)
  endif()
endforeach()
