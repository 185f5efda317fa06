// Slanted lines with a dark edge, which show on any color and let that color be seen between them.
void main() {
    float across = mod((gl_FragCoord.x + slant * gl_FragCoord.y) / line_width, 4.0);
    if (across >= 1.5) {
        discard;
    }
    result = vec4(across < 1.0 ? line_color : line_color * 0.02, 1.0);
}
