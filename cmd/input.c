#include "cmd/input.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/report.h"
#include "util/array.h"

static int read_stream (struct input *input, FILE *stream)
{
    ARRAY (char) bytes = {0};

    while (array_reserve (&bytes, BUFSIZ) == 0) {
        bytes.count += fread (bytes.at + bytes.count, 1,
                              bytes.room - bytes.count - 1, stream);
        if (ferror (stream))
            break;
        if (feof (stream)) {
            bytes.at[bytes.count] = '\0';
            input->text = bytes.at;
            input->size = bytes.count;
            return 0;
        }
    }
    free (bytes.at);
    return -1;
}

int input_read_file (struct input *input, const char *path)
{
    FILE *stream = fopen (path, "r");
    int saved_errno;
    int rc;

    *input = (struct input){.name = path};
    if (!stream)
        return -1;
    rc = read_stream (input, stream);
    saved_errno = errno;
    fclose (stream);
    errno = saved_errno;
    return rc;
}

int input_read (struct input *input, const char *path)
{
    if (strcmp (path, "-") != 0)
        return input_read_file (input, path) < 0 ? fail_errno (path) : 0;
    *input = (struct input){.name = "standard input"};
    if (feof (stdin))
        return fail ("standard input can be read only once");
    return read_stream (input, stdin) < 0 ? fail_errno (input->name) : 0;
}

bool path_is_folder (const char *path)
{
    struct stat info;

    return stat (path, &info) == 0 && S_ISDIR (info.st_mode);
}

bool path_ends_with (const char *path, const char *suffix)
{
    size_t length = strlen (path);
    size_t tail = strlen (suffix);

    return length > tail && strcmp (path + length - tail, suffix) == 0;
}
