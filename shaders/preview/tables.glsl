// All of a stack's tables lie one after another in one texture, since a Mac has only 16 samplers.
// `place` holds a table's first texel and its number of columns.
vec4 table_at(vec4 place, float column, float row) {
    int index = int(place.x) + int(row) * int(place.y) + int(column);
    return texelFetch(tables, ivec2(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}
