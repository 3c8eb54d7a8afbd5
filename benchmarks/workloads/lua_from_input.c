/* Runs the Lua script on standard input, for a machine that has no files or arguments. */
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

int main(void) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    int has_failed = luaL_dofile(state, NULL);
    if (has_failed) fprintf(stderr, "%s\n", lua_tostring(state, -1));
    lua_close(state);
    return has_failed;
}
