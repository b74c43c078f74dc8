# Finds the libraries without which there is no command line and no worker. If one is missing, pip installs the ops
# alone, and KS_MISSING, KS_MISSING_APT and KS_MISSING_CONDA say what to install. A binary wheel has the ops alone too, and
# names every library, since its user may have none of them.

if(SKBUILD)
  # A conda environment's libraries come before the system's, also if it has not been activated.
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(sys.base_prefix)"
    OUTPUT_VARIABLE python_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(EXISTS "${python_prefix}/conda-meta")
    list(APPEND CMAKE_PREFIX_PATH "${python_prefix}")
    # They may need the environment's libstdc++, which is newer than that of the system's compiler.
    add_link_options(LINKER:--allow-shlib-undefined)
  endif()
endif()

find_package(Threads REQUIRED)
find_package(fmt 9 QUIET)
find_package(nlohmann_json 3.11 QUIET)
find_package(CLI11 2.1 QUIET)
find_package(ZLIB QUIET)
find_package(PNG QUIET)
find_package(JPEG QUIET)
# A server has the library, but not the link to it that comes with its headers.
find_library(KS_CRYPTO_LIBRARY NAMES crypto libcrypto.so.3 libcrypto.so.1.1 NAMES_PER_DIR)

macro(ks_require found name apt conda)
  if(NOT ${found} OR KERNELSCOPE_BINARY_WHEEL)
    list(APPEND KS_MISSING "${name}")
    list(APPEND KS_MISSING_APT ${apt})
    list(APPEND KS_MISSING_CONDA ${conda})
  endif()
endmacro()
ks_require(fmt_FOUND "fmt 9+" libfmt-dev fmt)
ks_require(nlohmann_json_FOUND "nlohmann-json 3.11+" nlohmann-json3-dev nlohmann_json)
ks_require(CLI11_FOUND "CLI11 2.1+" libcli11-dev cli11)
ks_require(PNG_FOUND libpng libpng-dev libpng)
ks_require(JPEG_FOUND libjpeg libjpeg-dev libjpeg-turbo)
ks_require(ZLIB_FOUND zlib zlib1g-dev zlib)
ks_require(KS_CRYPTO_LIBRARY libcrypto libssl-dev openssl)
list(JOIN KS_MISSING ", " KS_MISSING)
list(JOIN KS_MISSING_APT " " KS_MISSING_APT)
list(JOIN KS_MISSING_CONDA " " KS_MISSING_CONDA)

if(KERNELSCOPE_BINARY_WHEEL)
  set(KERNELSCOPE_PROGRAMS OFF)
elseif(KS_MISSING)
  string(CONCAT advice "The command line and the worker need ${KS_MISSING}. Install them with one of\n"
    "  sudo apt install ${KS_MISSING_APT}\n  conda install -c conda-forge ${KS_MISSING_CONDA}\n")
  if(NOT SKBUILD)
    message(FATAL_ERROR "${advice}or build only the libraries for models, with -DKERNELSCOPE_PROGRAMS=OFF.")
  endif()
  message(WARNING "${advice}Only the ops are built.")
  set(KERNELSCOPE_PROGRAMS OFF)
endif()
