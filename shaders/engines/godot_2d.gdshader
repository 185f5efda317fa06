// Recolors a sprite's own texture. Made by Colorway.
shader_type canvas_item;

// Where the colorway's number comes from. 0: the instance, 2: the whole part of UV.
#define CW_PICK $sprite_pick
#define CW_FACTOR $factor
#define CW_EXTENSION 1
#include "$stem.gdshaderinc"

// Turn this on where the project setting HDR 2D makes the canvas linear.
uniform bool hdr_2d = false;
// Added to each node's own number. The tiles of a TileMapLayer have none, and so go by this.
uniform int material_colorway : hint_enum($colorway_names) = 0;

#if CW_PICK != 2
$instance_uniforms
#endif

varying vec4 vertex_color;

void vertex() {
    vertex_color = COLOR;
}

void fragment() {
    vec2 place = UV;
#if CW_PICK == 2
    vec2 numbers = floor(UV);
    place -= numbers;
    int colorway = int(numbers.x);$feed_variables
#endif
    bool encoded = $encoded && !hdr_2d;
    vec3 uv = vec3(cw_flipped(place), 0.0);
    vec3 size = vec3(vec2(textureSize(TEXTURE, 0)), 1.0);
    vec4 texel = $read_2d;
    int number = material_colorway + colorway;
    vec4 result = cw_recolor(TEXTURE, encoded, texel, uv, size, number$sprite_feeds);
    COLOR = cw_on_canvas(result, hdr_2d) * vertex_color;
}
