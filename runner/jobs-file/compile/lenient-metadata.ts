// Metadata turns a type's name into a use of its value. These edits to TypeScript's output keep that from throwing.
import type TypeScript from "typescript";

type Compiler = typeof TypeScript;
type Transformer = TypeScript.TransformerFactory<TypeScript.SourceFile>;

/** Classes that name each other's types import each other. With `let`, the first to load would throw. */
export function hoistClasses(ts: Compiler): Transformer {
  const { factory } = ts;
  const hoist = (statement: TypeScript.Statement): TypeScript.Statement => {
    if (!ts.isVariableStatement(statement) || !ts.isClassDeclaration(ts.getOriginalNode(statement))) return statement;
    const asVar = factory.createVariableDeclarationList(statement.declarationList.declarations);
    return factory.updateVariableStatement(statement, statement.modifiers, asVar);
  };
  return () => (file) => factory.updateSourceFile(file, file.statements.map(hoist));
}

/**
 * TypeScript keeps the import of a name that it has no declaration for, though that may be a mere type. Node refuses
 * to import a missing name, so one that only metadata uses is read from its module's namespace instead.
 */
export function importMetadataLeniently(ts: Compiler): Transformer {
  const { factory } = ts;
  return (context) => (file) => {
    const names = namesOnlyInMetadata(ts, file);
    const replacements = new Map<string, TypeScript.Expression>();

    const splitImport = (statement: TypeScript.Statement): TypeScript.Statement[] => {
      if (!ts.isImportDeclaration(statement)) return [statement];
      const { importClause: clause, moduleSpecifier, attributes } = statement;
      if (!clause?.namedBindings || !ts.isNamedImports(clause.namedBindings)) return [statement];
      const moved = clause.namedBindings.elements.filter(({ name }) => names.has(name.text));
      if (moved.length === 0) return [statement];

      const namespace = factory.createUniqueName("types");
      for (const { name, propertyName = name } of moved) {
        const key = factory.createStringLiteral(propertyName.text);
        replacements.set(name.text, factory.createElementAccessExpression(namespace, key));
      }
      const importing = (
        name: TypeScript.Identifier | undefined,
        bindings: TypeScript.NamedImportBindings,
      ): TypeScript.Statement =>
        factory.createImportDeclaration(
          undefined,
          factory.createImportClause(undefined, name, bindings),
          moduleSpecifier,
          attributes,
        );
      const kept = clause.namedBindings.elements.filter(({ name }) => !names.has(name.text));
      return [
        importing(clause.name, factory.createNamedImports(kept)),
        importing(undefined, factory.createNamespaceImport(namespace)),
      ];
    };

    const replace = (node: TypeScript.Node): TypeScript.Node => {
      if (ts.isIdentifier(node)) return replacements.get(node.text) ?? node;
      if (ts.isImportDeclaration(node)) return node;
      if (!ts.isPropertyAccessExpression(node)) return ts.visitEachChild(node, replace, context);
      return factory.updatePropertyAccessExpression(node, replace(node.expression) as TypeScript.Expression, node.name);
    };
    return ts.visitEachChild(factory.updateSourceFile(file, file.statements.flatMap(splitImport)), replace, context);
  };
}

function namesOnlyInMetadata(ts: Compiler, file: TypeScript.SourceFile): Set<string> {
  const inMetadata = new Set<string>();
  const elsewhere = new Set<string>();
  const collect = (node: TypeScript.Node, names: Set<string>): void => {
    if (ts.isImportDeclaration(node)) return;
    if (ts.isPropertyAccessExpression(node)) return collect(node.expression, names);
    if (ts.isIdentifier(node)) names.add(node.text);
    const isMetadata =
      ts.isCallExpression(node) && ts.isIdentifier(node.expression) && node.expression.text === "__metadata";
    ts.forEachChild(node, (child) => collect(child, isMetadata ? inMetadata : names));
  };
  collect(file, elsewhere);
  return new Set([...inMetadata].filter((name) => !elsewhere.has(name)));
}
