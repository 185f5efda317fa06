// Recolors all that lies behind a ColorRect. Made by Colorway.
shader_type canvas_item;
render_mode unshaded;

#define CW_FACTOR vec3(1.0)
#define CW_EXTENSION 1
#include "$include"

$numbers
uniform sampler2D screen : hint_screen_texture, filter_nearest, repeat_disable;
// Turn this on where the project setting HDR 2D makes the canvas linear.
uniform bool hdr_2d = false;

void fragment() {
    vec3 uv = vec3(cw_flipped(SCREEN_UV), 0.0);
    vec3 size = vec3(vec2(textureSize(screen, 0)), 1.0);
    vec4 texel = vec4(cw_source(screen, !hdr_2d, uv.xy).rgb, 1.0);
    vec4 result = cw_recolor(screen, !hdr_2d, texel, uv, size, colorway$feeds);
    COLOR = cw_on_canvas(result, hdr_2d);
}
