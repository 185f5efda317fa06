// Recolors a sprite's own texture. Made by Colorway.
shader_type canvas_item;

// Where the colorway's number comes from.
// 0: the instance, 1: the vertex color or self_modulate, 2: the whole part of UV.
#define CW_PICK $pick
#define CW_FACTOR $factor
#define CW_EXTENSION 1
#include "$stem.gdshaderinc"

// Turn this on where the project setting HDR 2D makes the canvas linear.
uniform bool hdr_2d = false;

#if CW_PICK == 0
$instance_uniforms
#endif

varying vec4 vertex_color;

void vertex() {
    vertex_color = COLOR;
}

void fragment() {
    vec2 place = UV;
    vec4 tint = vertex_color;
#if CW_PICK == 1
    vec2 numbers = round((hdr_2d ? cw_to_srgb_3(tint.rgb) : tint.rgb).rg * 255.0);
    tint.rgb = vec3(1.0);
#elif CW_PICK == 2
    vec2 numbers = floor(UV);
    place -= numbers;
#endif
#if CW_PICK != 0
    int colorway = int(numbers.x);$feed_variables
#endif
    bool encoded = $encoded && !hdr_2d;
    vec3 uv = vec3(cw_flipped(place), 0.0);
    vec3 size = vec3(vec2(textureSize(TEXTURE, 0)), 1.0);
    vec4 texel = $read_2d;
    vec4 result = cw_recolor(TEXTURE, encoded, texel, uv, size, colorway$sprite_feeds);
    COLOR = cw_on_canvas(result, hdr_2d) * tint;
}
