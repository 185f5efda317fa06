void main() {
    gl_Position = projection * vec4(position, 1.0);
    gl_PointSize = clamp(dot_size / gl_Position.w, 2.0, 64.0);
}
