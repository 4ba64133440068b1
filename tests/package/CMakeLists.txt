foreach(name debian embedding installed plugins)
  heddle_add_script_test(package_${name} ${name}.sh)
endforeach()
heddle_add_script_test(package_fetch_content fetch_content.sh)
# The longest test starts first.
set_tests_properties(package_fetch_content PROPERTIES COST 1000 TIMEOUT 1200)
