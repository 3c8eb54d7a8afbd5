#pragma once

extern int count;

void advance(int step);
