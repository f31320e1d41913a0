"""For scripts/reference. Sphinx reads the package's sources and stubs, so the module need not be built."""

project = "Clatter"
extensions = ["autoapi.extension"]
autoapi_dirs = ["../../python/clatter"]
autoapi_file_patterns = ["*.pyi", "*.py"]
autoapi_options = ["members", "undoc-members", "imported-members", "special-members", "show-module-summary"]
autoapi_python_class_content = "class"
python_use_unqualified_type_names = True
default_role = "code"
