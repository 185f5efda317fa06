void main() {
    gl_Position = projection * (model_view * vec4(position, 1.0));
}
