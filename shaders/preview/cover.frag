// Copies the finished picture to wherever this mesh is the surface that Blender shows.
// The picture has the background's color, with alpha 0, where there is nothing.
void main() {
    vec4 texel = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
#if ONLY_HOLES
    // Where Blender has left a hole itself, it adds the background later.
    gl_FragDepth = 1.0;
    result = vec4(texel.rgb * texel.a, texel.a);
#else
    // Blender drew the same triangles a fraction of a pixel away, and rounded their depth.
    float depth = gl_FragCoord.z;
    gl_FragDepth = depth - fwidth(depth) - 3e-7;
    result = vec4(texel.rgb, 1.0);
#endif
}
