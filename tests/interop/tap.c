/* For LD_PRELOAD: copies all that a program writes to sockets into $TAP.sent, and all that it reads
 * from them into $TAP.received. With TAP_FLIP=N, it plants a fault: byte N goes out with bit 0 flipped.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_socket(int fd) {
    struct stat status;
    return !fstat(fd, &status) && S_ISSOCK(status.st_mode);
}

static void keep(const char *suffix, const void *data, ssize_t size) {
    char path[4096];
    if (size <= 0) return;
    snprintf(path, sizeof path, "%s.%s", getenv("TAP"), suffix);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    syscall(SYS_write, file, data, size);
    close(file);
}

ssize_t read(int fd, void *data, size_t size) {
    ssize_t done = syscall(SYS_read, fd, data, size);
    if (done > 0 && is_socket(fd)) keep("received", data, done);
    return done;
}

ssize_t write(int fd, const void *data, size_t size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static long sent;
    if (!is_socket(fd)) return syscall(SYS_write, fd, data, size);
    char *copy = memcpy(malloc(size + 1), data, size);
    pthread_mutex_lock(&lock);
    long flip = getenv("TAP_FLIP") ? atol(getenv("TAP_FLIP")) - sent : -1;
    if (flip >= 0 && flip < (long)size) copy[flip] ^= 1;
    ssize_t done = syscall(SYS_write, fd, copy, size);
    if (done > 0) sent += done;
    keep("sent", copy, done);
    pthread_mutex_unlock(&lock);
    free(copy);
    return done;
}
