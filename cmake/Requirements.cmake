# Each macro looks for one library, and notes it if it is missing or too old. `package` is its name
# on Debian, and `least` the oldest version that will do, or 0.
set(unmet_requirements "")

macro(blendspace_require name package least is_found version)
  if(NOT ${is_found})
    string(APPEND unmet_requirements "  ${name} is missing (Debian: ${package})\n")
  elseif(NOT "${version}" STREQUAL "" AND "${version}" VERSION_LESS ${least})
    string(APPEND unmet_requirements "  ${name} ${version} is too old: ${least} or later is needed (Debian: ${package})\n")
  endif()
endmacro()

# Further arguments go to find_package. It is not told the version, since some libraries then refuse
# any other than that very one.
macro(blendspace_require_package name package least)
  find_package(${name} QUIET ${ARGN})
  blendspace_require(${name} ${package} ${least} ${name}_FOUND "${${name}_VERSION}")
endmacro()

# Makes the target PkgConfig::<target>, from the first of the pkg-config modules that follow.
macro(blendspace_require_module target package least)
  pkg_search_module(${target} QUIET IMPORTED_TARGET ${ARGN})
  blendspace_require(${ARGV3} ${package} ${least} ${target}_FOUND "${${target}_VERSION}")
  # Otherwise the next run would remember the old version, even if a newer one has been installed.
  if("${${target}_VERSION}" VERSION_LESS ${least})
    unset(${target}_FOUND CACHE)
  endif()
endmacro()

# For a library that says nothing of itself. Sets <variable> to its file.
macro(blendspace_require_library variable package library header)
  find_library(${variable} ${library})
  find_path(${variable}_HEADERS ${header})
  set(has_both FALSE)
  if(${variable} AND ${variable}_HEADERS)
    set(has_both TRUE)
  endif()
  blendspace_require(lib${library} ${package} 0 has_both "")
endmacro()

macro(blendspace_stop_if_unmet)
  if(unmet_requirements)
    message(FATAL_ERROR "Blendspace cannot be built:\n${unmet_requirements}"
                        "On Debian 12 or 13, cmake/install-packages.sh build installs all that is needed. "
                        "For other systems, see \"Without root\" in docs/clusters.md.")
  endif()
endmacro()
