/* The library's version, which configure supplies. */

#include <mortise/base.h>

const char *mortise_version (void)
{
    return PACKAGE_VERSION;
}
