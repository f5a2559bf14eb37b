/* The % patterns of Slurm's file names, in which %4j is a number of at least four digits. */
#pragma once

/* Adds a pattern's value to the name. Only a number is filled up to the width. */
void file_pattern_append(char **name, const char *value, long width);
