# A script that writes the header OUTPUT with a hash of the files in SOURCES, whatever directory they lie in.
foreach(source IN LISTS SOURCES)
    file(SHA256 ${source} hash)
    string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
file(WRITE ${OUTPUT} "#define FACEFACTOR_CODE_FINGERPRINT \"${hash}\"\n")
