#include "daemon/endpoint.h"

#include "daemon/log.h"
#include "lib/util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

int endpoint_lock(void)
{
    struct stat folder;
    if ((mkdir(RUN_DIRECTORY, 0755) < 0 && errno != EEXIST) || lstat(RUN_DIRECTORY, &folder) < 0) {
        log_line(LOG_ERR, "cannot make %s: %m", RUN_DIRECTORY);
        return -1;
    }
    if (!S_ISDIR(folder.st_mode) || folder.st_uid != geteuid() ||
        (folder.st_mode & (S_IWGRP | S_IWOTH))) {
        log_line(LOG_ERR,
                 "%s must be a directory that only root can write to, and mpi-diagd must "
                 "run as root",
                 RUN_DIRECTORY);
        return -1;
    }
    /* No user can open this file, so none can hold its lock. */
    int lock = open(RUN_DIRECTORY "/lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    if (errno == EWOULDBLOCK)
        log_line(LOG_ERR, "another mpi-diagd is running");
    else
        log_line(LOG_ERR, "cannot lock %s/lock: %m", RUN_DIRECTORY);
    close_descriptor(&lock);
    return -1;
}

int endpoint_listen(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SOCKET_FILE};
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    unlink(SOCKET_FILE);
    if (listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        chmod(SOCKET_FILE, 0666) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    log_line(LOG_ERR, "cannot listen on %s: %m", SOCKET_FILE);
    close_descriptor(&listener);
    return -1;
}
