/* Streams, descriptors and names of files. */
// needs: a kernel
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))

static void streams(void) {
    static char large[30000], back[30000];
    char line[16], *grown = NULL;
    size_t room = 0;
    FILE *file = fopen("folder/text", "w+");
    fputs("first\nsecond line that is long\n42 rest", file);
    SHOW(ftell(file));
    rewind(file);
    printf("%s", fgets(line, sizeof line, file));
    SHOW(getline(&grown, &room, file));
    int number;
    SHOW(fscanf(file, "%d", &number) + number);
    SHOW(ungetc('!', file));
    SHOW(ftell(file));
    SHOW(getc(file));
    SHOW(fseek(file, 1, SEEK_CUR));
    fputc('R', file);
    SHOW(fseek(file, -4, SEEK_END));
    puts(fgets(line, sizeof line, file));
    SHOW(feof(file) != 0);
    for (size_t i = 0; i < sizeof large; i++) large[i] = i % 251;
    fpos_t position;
    fgetpos(file, &position);
    SHOW(fwrite(large, 100, 300, file));
    fsetpos(file, &position);
    SHOW(fread(back, 1, 7, file) + 0);
    SHOW(fread(back + 7, 1, sizeof back, file));
    SHOW(memcmp(large, back, sizeof large));
    file = freopen("folder/text", "a", file);
    fprintf(file, "%s", "end");
    SHOW(ftell(file));
    SHOW(getc(file));
    SHOW(ferror(file) != 0);
    SHOW(fclose(file));
    SHOW(!fopen("folder/text", "wx") && errno == EEXIST);
    file = tmpfile();
    SHOW(fputs("x", file) >= 0 && !fseek(file, 0, SEEK_SET) && getc(file) == 'x' && !fclose(file));
    file = fopen("/dev/full", "w");
    SHOW(fputs("lost", file) >= 0 && fclose(file) == EOF && errno == ENOSPC);
}

static void descriptors(void) {
    const off_t far = 5ll << 30;
    char text[8] = "";
    struct stat status;
    int file = open("folder/sparse", O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    SHOW(fcntl(file, F_GETFD));
    SHOW(pwrite(file, "far", 3, far));
    SHOW(lseek(file, 0, SEEK_END) - far);
    SHOW(pread(file, text, 7, far + 1));
    SHOW(pwrite(file, "map", 3, 1 << 20));
    char *mapped = mmap(NULL, 3, PROT_READ, MAP_SHARED, file, 1 << 20);
    printf("%s %.3s\n", text, mapped);
    SHOW(ftruncate(file, far + 1));
    SHOW(utime("folder/sparse", &(struct utimbuf){1, 1234567890}));
    fstat(file, &status);
    printf("%lld %o %lld\n", (long long)(status.st_size - far), status.st_mode, (long long)status.st_mtime);
    struct flock lock = {.l_type = F_WRLCK, .l_start = far, .l_len = 1};
    SHOW(fcntl(file, F_SETLK, &lock));
    SHOW(!fcntl(file, F_GETLK, &lock) && lock.l_type == F_UNLCK);
    SHOW(isatty(file) + close(file));
}

int main(void) {
    mkdir("folder", 0777);
    streams();
    descriptors();
    SHOW(symlink("loop", "folder/loop"));
    if (!fopen("folder/loop", "r")) puts(strerror(errno));
    if (rmdir("folder")) puts(strerror(errno));
    if (open("folder/text", O_RDONLY | O_DIRECTORY) < 0) puts(strerror(errno));
    SHOW(rename("folder/text", "folder/other"));
    puts(strrchr(realpath("folder/../folder/other", NULL), '/'));
    DIR *folder = opendir("folder");
    int removed = chdir("folder");
    for (struct dirent *entry; (entry = readdir(folder));) removed += *entry->d_name != '.' && !remove(entry->d_name);
    SHOW(removed + closedir(folder) + chdir(".."));
    SHOW(remove("folder"));
}
