// Copies the finished picture to wherever this mesh is the surface that Blender shows.
void main() {
    // Blender drew the same triangles a fraction of a pixel away, and rounded their depth.
    float depth = gl_FragCoord.z;
    gl_FragDepth = depth - fwidth(depth) - 3e-7;
    result = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    if (result.a < 0.5) {
        discard;
    }
}
