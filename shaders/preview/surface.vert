void main() {
    vec4 seen = model_view * vec4(position, 1.0);
    gl_Position = projection * seen;
    to_eye = projection[2].w == 0.0 ? vec3(0.0, 0.0, 1.0) : -seen.xyz;
    // Cross products keep normals right under uneven scale, with no matrix inverse.
    vec3 x = model_view[0].xyz;
    vec3 y = model_view[1].xyz;
    vec3 z = model_view[2].xyz;
    view_normal = cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z;
    vec3 point = vec3(mesh_uv, 1.0);
    texture_uv = vec2(dot(values.uv_x.xyz, point), dot(values.uv_y.xyz, point));
    vertex_color = mesh_color;
    numbers = mesh_numbers;
}
