package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
)

// runsNamespace is where a run on the local cluster puts an account and Roles that name no namespace.
const runsNamespace = "handsoff-system"

type kustomization struct {
	NamePrefix string
	Resources  []string
}

// readRBAC finds the files that make the manager's own permissions, and the namespace in which its Roles hold.
// It names the sources and not a rendered copy, which would go stale.
func (m *Manager) readRBAC() error {
	var deployed kustomization
	if err := readYAML(filepath.Join(Kustomization, "kustomization.yaml"), &deployed); err != nil {
		return err
	}
	objects, err := rbacObjects()
	if err != nil {
		return err
	}
	grants := grants{objects: objects, prefix: deployed.NamePrefix, standAlone: true}
	if err := grants.collect(); err != nil {
		return err
	}

	m.RBAC, m.namespace = slices.Concat(grants.accountFiles, grants.roleFiles, grants.bindingFiles), grants.account.Namespace
	if !grants.standAlone {
		// Only kustomize makes these bindings meet their roles. Roles that come with none are bound by the run.
		m.RBAC, m.namespace = grants.roleFiles, cmp.Or(grants.roleNamespace, runsNamespace)
	}
	var unique []string
	for _, file := range m.RBAC {
		if !slices.Contains(unique, file) {
			unique = append(unique, file)
		}
	}
	m.RBAC = unique
	return nil
}

// rbacObjects leaves out the files that are not deployed.
func rbacObjects() (all []yamlfile.Object, _ error) {
	var listed kustomization
	if err := readYAML(filepath.Join(rbacDir, "kustomization.yaml"), &listed); err != nil {
		return nil, err
	}
	if _, err := os.Stat(rbacDir); err == nil && len(listed.Resources) == 0 {
		listed.Resources = []string{"."}
	}
	for _, name := range listed.Resources {
		objects, err := yamlfile.Objects(filepath.Join(rbacDir, name))
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// grants follows the bindings of one account. Roles for people, such as the scaffolded editor's, have none.
type grants struct {
	objects []yamlfile.Object
	prefix  string

	account                               rbacv1.Subject
	accountFiles, bindingFiles, roleFiles []string
	roleNamespace                         string
	// standAlone says that the files work as they are written.
	standAlone bool
}

func (g *grants) collect() error {
	if i := slices.IndexFunc(g.objects, func(object yamlfile.Object) bool { return object.GetKind() == rbacv1.ServiceAccountKind }); i >= 0 {
		g.account = rbacv1.Subject{Name: g.objects[i].GetName(), Namespace: g.objects[i].GetNamespace()}
		g.accountFiles = []string{g.objects[i].Position.File}
	}
	for _, object := range g.objects {
		if object.GetKind() != "RoleBinding" && object.GetKind() != "ClusterRoleBinding" {
			continue
		}
		binding, err := decode[rbacv1.RoleBinding](object)
		if err != nil {
			return err
		}
		if g.isForAccount(binding) {
			g.bindingFiles = append(g.bindingFiles, object.Position.File)
			g.addRole(binding)
		}
	}
	if len(g.bindingFiles) == 0 {
		g.accountFiles = nil
	}
	return nil
}

func (g *grants) isForAccount(binding rbacv1.RoleBinding) bool {
	for _, subject := range binding.Subjects {
		if subject.Kind != rbacv1.ServiceAccountKind {
			continue
		}
		g.account.Name = cmp.Or(g.account.Name, subject.Name)
		if g.refersTo(subject.Name, g.account.Name) {
			g.account.Namespace = cmp.Or(g.account.Namespace, subject.Namespace)
			return true
		}
	}
	return false
}

func (g *grants) addRole(binding rbacv1.RoleBinding) {
	for _, role := range g.objects {
		if role.GetKind() != binding.RoleRef.Kind || !g.refersTo(binding.RoleRef.Name, role.GetName()) {
			continue
		}
		g.roleFiles = append(g.roleFiles, role.Position.File)
		if role.GetKind() == "Role" {
			g.roleNamespace = cmp.Or(g.roleNamespace, role.GetNamespace())
			g.standAlone = g.standAlone && cmp.Or(role.GetNamespace(), g.account.Namespace) == cmp.Or(binding.Namespace, g.account.Namespace)
		}
	}
}

// refersTo also takes a reference that has the name prefix written out.
func (g *grants) refersTo(reference, name string) bool {
	if reference != name && reference == g.prefix+name {
		g.standAlone = false
		return true
	}
	return reference == name
}
