// Roughness, metallic and coat, from the same arguments.
vec3 colorway_finish(vec2 uv, int colorway$feed_parameters) {
    vec3 place = vec3(cw_mapped(cw_flipped(uv)), 0.0);
    vec3 size = vec3(vec2(textureSize(source, 0)), 1.0);
    return cw_finish($read, place, size, colorway$feeds);
}
