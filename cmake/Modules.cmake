# blendspace_add_folders(parent [NEED_MPI folder...])
# Adds each folder under `parent` that has a CMakeLists.txt.
function(blendspace_add_folders parent)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "NEED_MPI")
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    get_filename_component(name ${folder} NAME)
    if(NOT BLENDSPACE_ASKING_ONLY OR NOT name IN_LIST arg_NEED_MPI)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

function(blendspace_warnings target)
  # GCC 12 reports overlaps that cannot happen inside std::string, and later ones take any reference
  # from a call with a temporary argument for a dangling one.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE -Wno-dangling-reference)
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${BLENDSPACE_WERROR}>:-Werror>)
endfunction()

# blendspace_module(name [USES module...] [PUBLIC library...] [PRIVATE library...] [WITHOUT folder])
# Makes the static library blendspace_<name> from every source in the calling folder but main.cpp and
# those of one subfolder.
function(blendspace_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "WITHOUT" "USES;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(arg_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "/${name}/${arg_WITHOUT}/[^/]*$")
  endif()
  list(TRANSFORM arg_USES PREPEND blendspace_)
  add_library(blendspace_${name} STATIC ${sources})
  target_include_directories(blendspace_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src
                                                       ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(blendspace_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_compile_options(blendspace_${name} PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=fast -Wno-psabi)
  blendspace_warnings(blendspace_${name})
endfunction()
